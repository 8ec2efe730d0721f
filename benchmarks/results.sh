#!/bin/sh
# Everything on docs/results.md. Run it from the top of the clone; it resumes where it stopped.
set -eu

published() { python benchmarks/published.py "$@"; }
into() { out=$1; shift; python -m rsgan_np.reproduce "$@" --seed 2027 --out "runs/results/$out"; }

RIVALS="popular bpr-hard ease rsgan"
PARTS="rsgan-no-friends rsgan-link-vote rsgan-no-links rsgan-untrained rsgan-no-quads rsgan-frozen
    rsgan-no-cdae"
ONCE="--all-epochs --studies ranking ablation"

published sociallgn-lastfm qrec-lastfm --models $RIVALS
published yelp douban-book --models $RIVALS $PARTS
published yelp douban-book --studies ablation --models rsgan-no-quads rsgan --folds 3

for name in douban epinions; do into $name $name $ONCE --models $RIVALS seed-counts --folds 1; done
into filmtrust filmtrust $ONCE --models $RIVALS seed-counts
into toy toy $ONCE --models $RIVALS seed-counts --folds 5
into lastfm lastfm $ONCE --models $RIVALS seed-counts $PARTS
into lastfm lastfm --all-epochs --studies new-users \
    --models $RIVALS seed-counts seeded-friends rsgan-no-friends
into lastfm lastfm --all-epochs --report

into lastfm-tuned lastfm --all-epochs --studies ranking --folds 1 --tune 6 \
    --models bpr-hard ease ifbpr rsgan
into lastfm-refit lastfm --studies ranking --folds 1
into lastfm-min100 lastfm --min-rating 100 --all-epochs --studies ranking --folds 1 \
    --models popular bpr

python benchmarks/tables.py
