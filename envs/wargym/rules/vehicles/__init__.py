"""Vehicles: hulls, walkers and transports."""
