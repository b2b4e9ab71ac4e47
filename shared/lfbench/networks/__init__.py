"""What the methods that stand on torch share: their weights, and the device that they run on."""
