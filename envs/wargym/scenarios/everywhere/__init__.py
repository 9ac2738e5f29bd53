"""They're Everywhere!: an outpost is ambushed by blips, and must get a runner out."""
