version: 8
name: router
