# Mutants that no caller or operator could tell from 0.17.0, each with the reason. Model-labelled.
# Logs and wording do not count. More requests, another result in one exact race, or a public method's result, do.
"zae_limiter/bucket.py:388 operator ea86": Nothing calls the function, and the package does not export it.
"zae_limiter/lease.py:797 condition 5eb2": Every lease that has entries is bound to its resources before the caller gets it, so the resource is never None.
"zae_limiter/lease.py:1379 condition c901": A seed's state is made from its limit and not read, so the remaining test is false for it too.
"zae_limiter/lease.py:1612 condition 55b9": The branch is entered only when there is an exception.
"zae_limiter/lease.py:2359 condition 8d55": A new item always has the attribute, and the count is never read from any other item that gets here.
"zae_limiter/limiter.py:3937 condition ad82": A missing limit on a bucket that exists takes the branch before this one.
"zae_limiter/limiter.py:4006 condition 52e9": All limits of an item share one refill time, and that of a new item is now in both branches.
"zae_limiter/limiter.py:4042 condition 9be0": Only a new bucket gets here while bypassed, and its counter starts at 0.
"zae_limiter/limiter.py:4867 operator 06bc": The callee works out a wait from the refill alone, and drops the capacity.
"zae_limiter/models.py:2045 operator 20a1": The number appears only in the wording of a message.
"zae_limiter/repository.py:4197 condition b388": The only caller passes a seed only if it consumes something.
"zae_limiter/repository.py:6209 condition cd6a": The callee treats an empty set and None alike.
"zae_limiter/repository.py:7665 condition aa02": Every release from 0.13 on stores the attribute, as NULL if there is no principal.
"zae_limiter/repository.py:9213 constant cd9b": Only the capacity is taken from the result, and it does not depend on the refill.
"zae_limiter/schedule.py:250 statement 63c7": Only a private field makes a reset entry, and the one method that sets it passes no other fields.
"zae_limiter/schedule.py:1406 constant bc05": Each caller has already refused entries in two time zones, and the package does not export the function.
"zae_limiter/sync_lease.py:1754 constant afbc": There is one outcome for each write, so the lengths always agree.
"zae_limiter/sync_lease.py:2181 condition c768": Every entry that gets here has had its state's window length set from its limit.
"zae_limiter/sync_limiter.py:890 condition a280": It changes only the wording of a message, and only if AWS gives none.
"zae_limiter/sync_limiter.py:2299 statement 0139": The commit just before has set the same value on the same entries.
"zae_limiter/sync_limiter.py:3409 condition bb5a": Both places that make a bypassed entry give it a deadline.
"zae_limiter_aggregator/processor.py:627 comparison 92d5": The branch only logs.
"zae_limiter_aggregator/processor.py:2184 condition 64b1": After a failed read there are no items to go through, so the block finds no sibling.
"zae_limiter_provisioner/applier.py:695 condition 1675": Only a deletion has no `limits`, and it takes the other branch.
"zae_limiter_provisioner/bucket_sync.py:396 condition 78cc": The multiplier is positive here, and both callers return early without limits.
"zae_limiter_provisioner/handler.py:271 condition 6668": Lambda gives the remaining time as a number, never as a boolean.
"zae_limiter_provisioner/handler.py:1356 constant 55d3": Every release from 0.13 on stores the attribute.
