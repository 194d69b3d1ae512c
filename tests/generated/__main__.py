from hopmap.storage import write_files
from tests.generated import MAKERS, ROOT

if __name__ == "__main__":
    write_files({ROOT / name: make() for name, make in MAKERS.items()})
