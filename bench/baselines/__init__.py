"""What an expert would write without rlstab. Never to be made slower."""
