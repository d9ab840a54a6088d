# Make large transfers slow, and now and then make the fabric push back.
#
#   lfi run -c slow-network.yaml -- mpirun -np 2 ./app

# End a process with status 125 rather than let it run without these rules.
strict: yes

rules:
  # A rule may be written as one line...
  - "* * * data count"

  # ...or as a mapping, where a missing selector means `*`.
  - name: slow-bulk
    provider: "!shm"
    ops: [send, rma]
    action: delay
    size: 64k..
    time: 500us
    jitter: 100us

  - name: back-pressure
    ops: send
    action: fail-inject
    error: EAGAIN
    probability: 2%
    seed: 7
