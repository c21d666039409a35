from combobot.cli.main import main

main()
