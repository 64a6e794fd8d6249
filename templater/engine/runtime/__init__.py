"""What a compiled template calls while it renders a release. Nothing here imports the compiler."""
