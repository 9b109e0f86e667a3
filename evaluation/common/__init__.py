"""What every app uses: errors, commands, progress, files, seeds and text."""
