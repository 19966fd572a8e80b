from xrm.cli import main

main()
