"""Work for the user's own model: batches under a lease, their contracts, and the runners that answer them."""
