"""The plugin protocol, and the gate that every result passes."""
