from templater.cli import run

run()
