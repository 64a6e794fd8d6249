image: {repository: nginx, tag: 1.20}
replicas: 2
