"""`python -m qtod`."""

from qtod.cli import main

if __name__ == "__main__":
    main()
