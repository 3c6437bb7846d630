"""The convolutional classifier of Skreta et al., its temperature search and its pre-training."""
