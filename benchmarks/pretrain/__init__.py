"""The training of the networks that ship as `pretrained`."""
