labels: {tier: null}
port: 80
