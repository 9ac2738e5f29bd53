"""Monster Mash: one rampaging monster against its points in Troops."""
