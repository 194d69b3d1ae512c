"""hopmap against the fastest other tool for each job: ``python -m tests.benchmarks``."""
