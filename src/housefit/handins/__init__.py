"""Who is who, and every attempt as it came."""
