import sys

from khfs_verify.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
