"""Makes what students are given."""
