"""Where symbols come from: places in files, folders of pictures, and legends."""
