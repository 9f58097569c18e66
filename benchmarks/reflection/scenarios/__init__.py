"""Multi-chat customers with ground truth, played through the product and scored."""
