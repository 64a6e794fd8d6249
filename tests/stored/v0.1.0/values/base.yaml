labels: {team: shop}
---
greeting: NO
