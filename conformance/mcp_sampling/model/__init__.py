"""The scripted model, and the provider dialects that it speaks."""
