#pragma once

#ifndef INTEGER
#define INTEGER int
#endif

enum { CONTEXT = 0 }; /* What an 8-byte descriptor's second entry is, if misread as 4-byte ones. */
