"""Games as text and pictures, and replays."""
