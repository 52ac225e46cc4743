from prcite_bot.cli import main

main(prog_name="prcite")
