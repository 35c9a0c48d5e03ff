module example.com/pando/acp-client

go 1.19
