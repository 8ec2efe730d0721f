"""RSGAN itself. Start with rsgan.py, which reads like the paper's Algorithm 1.

The paper's model:  seeds.py, pretraining.py, generator.py, discriminator.py, adversary.py
Our vote:           vote.py, voters.py, candidates.py
Training the vote:  vote_training.py, shortlists.py, impostors.py

Lesson 11 derives a simpler vote. Here a network replaces its theta, a user's own likes vote too,
the votes saturate, and training includes impostors.

The data has m users and n items, and R (m, n) has a one for each like. In shapes, B counts the
users of a batch, K a user's candidate friends, F a pair's features, and L the items of a list.
"""
