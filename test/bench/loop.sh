# The git work of a code loop, for the checkout in the current folder: sh loop.sh STATE_DIR FIX_ROUNDS
set -e
dir=$1 rounds=$2 base=$(git rev-parse HEAD)

clean() { git -C "$dir/$1" reset -q --hard run; git -C "$dir/$1" clean -qfdx; }

# The user's checkout is looked at before and after, and the gate must work on the base.
git status --porcelain --ignored >/dev/null
git worktree add -q --detach "$dir/gates" "$base"
(cd "$dir/gates" && sh -c true)

for round in $(seq 0 "$rounds"); do
  if [ "$round" = 0 ]; then git worktree add -q -b run "$dir/writer" "$base"
  else clean writer; git diff "$base" run >/dev/null; fi
  echo "$dir $round" >"$dir/writer/work.txt"
  git -C "$dir/writer" add -A
  git -C "$dir/writer" commit -qm "Round $round"

  clean gates
  git diff "$base" run >/dev/null
  (cd "$dir/gates" && sh -c true)

  if [ "$round" = 0 ]; then git worktree add -q --detach "$dir/reader" run; else clean reader; fi
  git diff "$base" run >/dev/null
  git -C "$dir/reader" status --porcelain >/dev/null
done

git update-ref refs/evidence run
git status --porcelain --ignored >/dev/null
git merge -q --ff-only "$(git commit-tree -p "$base" -m Landed 'run^{tree}')"
for name in writer gates reader; do git worktree remove --force "$dir/$name"; done
git branch -qD run
