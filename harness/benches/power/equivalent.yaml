# Mutants that no caller or operator could tell from 0.17.0, each with the reason. Model-labelled.
# Logs and wording do not count. More requests, or another result in one exact race, do.
"zae_limiter/bucket.py:388 operator ea86": Nothing calls the function, and the package does not export it.
"zae_limiter/lease.py:797 condition 5eb2": Every lease that has entries is bound to its resources before the caller gets it, so the resource is never None.
"zae_limiter/lease.py:1379 condition c901": A seed's state is made from its limit and not read, so the remaining test is false for it too.
"zae_limiter/lease.py:1612 condition 55b9": The branch is entered only when there is an exception.
"zae_limiter/limiter.py:3937 condition ad82": A missing limit on a bucket that exists takes the branch before this one.
"zae_limiter/repository.py:4197 condition b388": The only caller passes a seed only if it consumes something.
"zae_limiter/repository.py:6209 condition cd6a": The callee treats an empty set and None alike.
"zae_limiter/repository.py:7665 condition aa02": Every release from 0.13 on stores the attribute, as NULL if there is no principal.
"zae_limiter/schedule.py:250 statement 63c7": Only a private field makes a reset entry, and the one method that sets it passes no other fields.
"zae_limiter/sync_limiter.py:890 condition a280": It changes only the wording of a message, and only if AWS gives none.
"zae_limiter/sync_limiter.py:3409 condition bb5a": Both places that make a bypassed entry give it a deadline.
"zae_limiter_aggregator/processor.py:627 comparison 92d5": The branch only logs.
"zae_limiter_provisioner/handler.py:271 condition 6668": Lambda gives the remaining time as a number, never as a boolean.
