import sys

from chemclass.cli import main

if __name__ == "__main__":
    sys.exit(main())
