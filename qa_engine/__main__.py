"""`python -m qa_engine` is the `qa` command."""

from qa_engine.cli.main import main

if __name__ == "__main__":
    main()
