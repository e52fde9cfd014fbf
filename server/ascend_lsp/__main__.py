import sys

from ascend_lsp.cli.main import run_process

if __name__ == "__main__":
    sys.exit(run_process())
