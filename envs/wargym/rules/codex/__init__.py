"""The rules that armies and their wargear bring with them."""
