note: "on"
