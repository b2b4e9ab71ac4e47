"""The gateway's database. Workers never see it."""
