"""One example under attack: the attempt that decides success, LIME's guidance, and the searches."""
