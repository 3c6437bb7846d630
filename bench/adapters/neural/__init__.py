"""Networks over sequences: the BERT classifiers and the BiLSTM, with one training loop."""
