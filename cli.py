"""Runs kbq from a checkout: python cli.py --help"""

from kbquality.cli import main

if __name__ == "__main__":
    main()
