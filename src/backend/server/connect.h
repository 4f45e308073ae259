/* How a rank finds its server, or becomes the one that starts it. */
#pragma once

/* A socket, or -1. It does not wait for the server's start. */
int sl_connect_to_server(void);
