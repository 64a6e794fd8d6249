host: localhost
greeting: hi
port: 8080
labels: {tier: front}
note:
