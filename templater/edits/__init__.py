"""Changes to an object that keep its origins, and know nothing of the policy or file that asks for them."""
