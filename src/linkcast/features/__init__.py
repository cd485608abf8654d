"""What can be measured about nodes, links and pairs."""
