from tests.benchmarks.__main__ import with_rows
from tests.benchmarks.harness import Row

TABLE = "<!-- {} -->\n| job | size |\n|---|---|\n{}\n"


def test_a_job_replaces_its_own_rows_and_no_others():
    def page(size):
        rows = f"| map | {size} |\n| map-warm | 2 |\n"
        return TABLE.format("peers", rows) + TABLE.format("alone", "| stable | 3 |\n")

    assert with_rows(page(1), "map", [Row("peers", [9])]) == page(9)
