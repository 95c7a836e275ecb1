#pragma once

#include "commands.h"

void help_print(const command *chosen); /* of the whole program for nullptr */
