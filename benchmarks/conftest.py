import pytest

_findings = []


@pytest.fixture
def report(benchmark):
    """Record figures beside the timing, and print them after the tables."""

    def record(**figures):
        benchmark.extra_info.update(figures)
        _findings.append(
            f"{benchmark.name}: " + ", ".join(f"{name} = {value}" for name, value in figures.items())
        )

    return record


def pytest_terminal_summary(terminalreporter):
    for finding in _findings:
        terminalreporter.write_line(finding)
