from xrm.cli import run

run()
