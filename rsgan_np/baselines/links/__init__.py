"""The models of Table III, which predict social links. To them, the items are the other users."""
