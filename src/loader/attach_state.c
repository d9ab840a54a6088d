#include "loader/attach_state.h"

enum attach_state attach_state;
