# A small, made-up shop, for `foresail place --input`. Sizes are in cores and GiB, and work is in seconds of one core.
machines:
  - {name: node-a, cpu: 16, memory: 32}
  - {name: node-b, cpu: 12, memory: 32, cpu_used: 2, memory_used: 4}
  - {name: node-c, cpu: 12, memory: 24}
links:
  - {between: [node-a, node-b], bandwidth: 1.25e9}
  - {bandwidth: 125e6, distance: 300}  # node-c is in another zone
instances:
  - {name: web-1, service: web, machine: node-a, cpu: 4, memory: 4}
  - {name: web-2, service: web, machine: node-c, cpu: 2, memory: 2}
  - {name: catalogue-1, service: catalogue, machine: node-b, cpu: 2, memory: 8}
  - {name: catalogue-2, service: catalogue, machine: node-c, cpu: 4, memory: 8}
  - {name: cart-1, service: cart, machine: node-a, cpu: 2, memory: 2}
  - {name: cart-2, service: cart, machine: node-c, cpu: 1, memory: 2}
  - {name: stock-1, service: stock, machine: node-b, cpu: 2, memory: 4}
  - {name: stock-2, service: stock, machine: node-c, cpu: 1, memory: 4}
  - {name: payment-1, service: payment, machine: node-a, cpu: 1, memory: 2}
  - {name: payment-2, service: payment, machine: node-b, cpu: 4, memory: 4}
classes:
  - name: buy
    weight: 0.9
    chain:
      - {service: web, work: 0.01}
      - {service: stock, work: 0.02, bytes: 2000}
      - {service: payment, work: 0.08, bytes: 4000, after: [web]}  # Beside stock
      - {service: cart, work: 0.01, bytes: 2000, after: [stock, payment]}
  - name: cart
    weight: 0.055
    chain:
      - {service: web, work: 0.01}
      - {service: stock, work: 0.01, bytes: 1000}
      - {service: cart, work: 0.02, bytes: 2000}
  - name: favourite
    weight: 0.03
    chain:
      - {service: web, work: 0.01}
      - {service: catalogue, work: 0.01, bytes: 1000}
  - name: view
    weight: 0.02
    chain:
      - {service: web, work: 0.02}
      - {service: catalogue, work: 0.03, bytes: 200000}
