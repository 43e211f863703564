"""limegate's engine. It never imports pytest."""
